"""From a config to results: planning jobs, running them here or on a cluster, and storing what they give."""
