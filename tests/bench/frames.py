"""B18: what a frame of 10,000 agents costs through the C library and through C#.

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
    points = [[20 * math.cos(angle) - 20, 20 * math.sin(angle)] for angle in angles]
    return f"""
        targets = [{{id = "p", path = {{points = {points}, speed = 3, loop = true}}}}]
        spawns = [{{count = {AGENTS}, area.circle.radius = {math.sqrt(AGENTS / 0.5 / math.pi)}}}]
    """


def count_clients(address):
    connection = http.client.HTTPConnection(address)
    connection.request("POST", "/v1/rooms/chase/status", "{}")
    return json.load(connection.getresponse()).get("clients", 0)


def play_round(address):
    """Runs all the players side by side, and returns what each has printed."""
    processes = {}
    for name, command in PLAYERS.items():
        processes[name] = subprocess.Popen(
            [*command, address, "chase", str(SECONDS)], stdout=subprocess.PIPE)
        # The C# player is compiled before it joins, which must not disturb the others.
        while count_clients(address) < len(processes):
            if processes[name].poll() is not None:
                raise SystemExit(f"B18: the {name} player has failed")
            time.sleep(0.05)
    results = {name: json.loads(process.communicate()[0]) for name, process in processes.items()}
    if any(result["agents"] != AGENTS for result in results.values()):
        raise SystemExit(f"B18: a player did not draw the whole crowd: {results}")
    return results


def play_rounds():
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "chase.toml")
        scene.write_text(chase())
        command = ["build/bin/hordewire", "serve", scene, "--listen", "127.0.0.1:0",
                   "--log-level", "error"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().split()[-1]
                return [play_round(address) for _ in range(ROUNDS)]
            finally:
                server.terminate()


def report(measure, value, step, goal):
    verdict = "met" if value <= step else "MISSED"
    print(f"{measure:<58}{value:>8.3f}  <= {step:<5} {verdict:<7} goal {goal}")


def main():
    rounds = play_rounds()
    print()
    for name in PLAYERS:
        costs = "".join(f"{results[name]['us_per_frame']:>8.1f}" for results in rounds)
        print(f"  {name:<6}{costs} µs a frame")
    for name in "C", "C#":
        ratios = [each[name]["us_per_frame"] / each["C++"]["us_per_frame"] for each in rounds]
        report(f"B18 {name}: cost over the C++ client", statistics.median(ratios), 1.2, 1.05)
        report(f"B18 {name}: bytes allocated in a frame",
               statistics.mean(each[name]["bytes_per_frame"] for each in rounds), 0, 0)


if __name__ == "__main__":
    main()
