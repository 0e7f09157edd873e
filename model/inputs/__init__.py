"""What users type and save: players, rosters, policy tables and edge lists."""
