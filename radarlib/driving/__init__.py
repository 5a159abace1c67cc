"""Meta-reinforcement learning for urban driving, after the poster of Jaafra et al. 2019."""
