"""The public sets of RNAs that built-in models were trained on, so that they can be searched for test RNAs."""

from dataclasses import dataclass

from bench.data.sources import Sources, pinned, pinned_files
from bench.reading.sequences import sequences_in
from bench.structure import Query


@dataclass(frozen=True)
class PublicSet:
    repository: str
    files: str  # a shell pattern for its pinned files
    credit: str

    @property
    def revision(self) -> str:
        return pinned(self.repository)

    def sequences(self, sources: Sources) -> list[Query]:
        """Read as a user's `training_sequences` are. Ids may repeat."""
        files = sources.upstream_files(pinned_files(f"{self.repository}/{self.files}"))
        return list(sequences_in(files))


def public_training_sets() -> dict[str, PublicSet]:
    """By the name that a model's `training_data` gives it."""
    return {
        "Rivas TrainSetA": PublicSet("EddyRivasLab/tornado", "*/TORNADO_TrA.sto", "Rivas et al. 2012"),
        "Rivas TrainSetB": PublicSet("EddyRivasLab/tornado", "*/TORNADO_TrB.sto", "Rivas et al. 2012"),
        "S-Processed": PublicSet("eternagame/EternaFold", "*/S-Processed-*.fasta", "Andronescu et al."),
        "SRtrain150": PublicSet("febos/SQUARNA", "*/SRtrain150.fas", "The SQUARNA authors"),
    }
