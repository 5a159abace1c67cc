"""The paper's agents: environment, SAC, meta-updates, the trained policy and its OOD score."""
