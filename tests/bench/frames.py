"""B18: what a frame of 10,000 agents costs through C and through C#.

`./dev bench B18` runs this, and docs/performance.md gives the method.
"""

import http.client
import json
import math
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

AGENTS = 10_000
ROUNDS = 5
SECONDS = 8
PLAYERS = {
    "C#": ["tests/csharp/run.sh", "bench"],
    "C": ["build/bin/hordewire-frame-bench", "c"],
    "C++": ["build/bin/hordewire-frame-bench", "cpp"],
}


def chase():
    """Returns the chase, as a scene whose target circles from the start."""
    angles = [math.tau * i / 120 for i in range(1, 121)]
    points = [[20 * math.cos(a) - 20, 20 * math.sin(a)] for a in angles]
    return f"""
        [[targets]]
        id = "p"
        path = {{points = {points}, speed = 3, loop = true}}
        [[spawns]]
        count = {AGENTS}
        area.circle.radius = {math.sqrt(AGENTS / 0.5 / math.pi)}
    """


def count_clients(address):
    connection = http.client.HTTPConnection(address)
    connection.request("POST", "/v1/rooms/chase/status", "{}")
    return json.load(connection.getresponse()).get("clients", 0)


def play_round(address):
    """Runs all the players side by side, and returns what each has printed."""
    players = {}
    for name, command in PLAYERS.items():
        players[name] = subprocess.Popen(
            [*command, address, "chase", str(SECONDS)], stdout=subprocess.PIPE)
        # The C# player is compiled first, which must not disturb the others.
        while count_clients(address) < len(players):
            if players[name].poll() is not None:
                raise SystemExit(f"B18: the {name} player has failed")
            time.sleep(0.05)
    results = {name: json.loads(player.communicate()[0])
               for name, player in players.items()}
    if any(result["agents"] != AGENTS for result in results.values()):
        raise SystemExit(f"B18: a player lacks part of the crowd: {results}")
    return results


def play_rounds(folder):
    scene = Path(folder, "chase.toml")
    scene.write_text(chase())
    command = ["build/bin/hordewire", "serve", scene,
               "--listen", "127.0.0.1:0", "--log-level", "error"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().split()[-1]
            return [play_round(address) for _ in range(ROUNDS)]
        finally:
            server.terminate()


def report(measure, value, step, goal):
    verdict = "met" if value <= step else "MISSED"
    print(f"{measure:<58}{value:>8.3f}  <= {step:<5} {verdict:<7} goal {goal}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        rounds = play_rounds(folder)
    costs = {name: [each[name]["us_per_frame"] for each in rounds]
             for name in PLAYERS}
    print()
    for name, row in costs.items():
        print(f"  {name:<6}{''.join(f'{us:>8.1f}' for us in row)} µs a frame")
    for name in "C", "C#":
        ratio = statistics.median(
            ours / theirs for ours, theirs in zip(costs[name], costs["C++"]))
        allocated = statistics.mean(
            each[name]["bytes_per_frame"] for each in rounds)
        report(f"B18 {name}: cost over the C++ client", ratio, 1.2, 1.05)
        report(f"B18 {name}: bytes allocated in a frame", allocated, 0, 0)


if __name__ == "__main__":
    main()
