"""What entries say, against what a repository held then and holds now."""
