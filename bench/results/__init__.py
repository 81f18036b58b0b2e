"""What is stored: the result schema, finished jobs, structures, and the folder that holds them."""
