"""What Python source says of an object without being run."""

import ast
from pathlib import Path


def module_file(name: str, root: Path) -> Path | None:
    stem = root.joinpath(*name.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


def methods_of(target: str, root: Path) -> set[str] | None:
    """The methods of `module:name`, if it can be seen to be a class under `root`, or an instance of one."""
    module, _, name = target.partition(":")
    file = module_file(module, root)
    for node in reversed(_parse(file).body if file else []):
        if isinstance(node, ast.ClassDef) and node.name == name:
            methods = {member.name for member in node.body if isinstance(member, ast.FunctionDef)}
            for base in node.bases:
                if ast.unparse(base) != name:
                    methods |= methods_of(f"{module}:{ast.unparse(base)}", root) or set()
            return methods
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call) and ast.unparse(node.targets[0]) == name:
            maker = ast.unparse(node.value.func)
            if maker != name:
                return methods_of(f"{module}:{maker}", root)
    return None


def _parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # it is compiled, or for another Python; running it will say what is wrong
        return ast.Module([], [])
