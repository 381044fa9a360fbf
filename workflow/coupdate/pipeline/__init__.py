"""What the Snakefile needs: which jobs a study has, and when they are out of date."""
