import matplotlib.pyplot as plt

from radarlib.driving.builtin.scripted import Scripted, standing
from radarlib.driving.example import drive, plot_drives, route_with_obstacle


def test_the_example_route_rewards_braking(config, world):
    env, seed = route_with_obstacle(world, config.seen)
    drivers = {"a": Scripted(env), "b": Scripted(env, heeds_traffic=False), "c": standing}
    drives = {name: drive(env, driver, seed) for name, driver in drivers.items()}
    assert drives["a"].reward.sum() > 0 > drives["b"].reward.sum()
    figure = plot_drives(drives, world.step_s)
    labels = [text.get_text() for text in figure.subfigs[1].legends[0].get_texts()]
    plt.close(figure)
    assert labels == ["a: completed", "b: collided", "c: not completed"]
