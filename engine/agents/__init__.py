"""DPPM and HiMAP: agents that propose, and what holds them to the rules."""
