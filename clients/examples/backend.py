#!/usr/bin/env python3
"""A co-op survivor game: four players against an endless horde.

    hordewire serve &
    python3 clients/examples/backend.py

hordewire spawns the horde, moves it, and works out what auras and projectiles
hit. This keeps the players' health and scores, and learns all else from
events. Four bots stand in for players. It needs only the standard library.
"""

import argparse
import base64
import hashlib
import hmac
import http.client
import json
import math
import sys
import time
import urllib.parse
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

Json = dict[str, Any]

TICK_HZ = 30
TURN_TICKS = 2
# Each player fires, and pulses its aura, once in so many turns.
SHOT_TURNS = 2
AURA_TURNS = 4
STRIKE_DAMAGE = 10
NAMES = ["red", "blue", "green", "gold"]

ARENA: Json = {
    "idle_timeout": 60,
    "tick_hz": TICK_HZ,
    "profiles": {"zombie": {"movement": {"max_speed": 2.5},
                            "health": {"max": 100},
                            "strike": {"enabled": True}}},
    "obstacles": [{"circle": {"center": [x, y], "radius": 1}}
                  for x in (-14, 14) for y in (-14, 14)],
    # The screen ends at this distance, so ground beyond it is hidden.
    "targets": [{"id": name, "sight_distance": 20} for name in NAMES],
    "spawners": [{"id": name, "per_second": 40, "population": 300,
                  "recycle_beyond": 60,
                  "spawn": {"profile": "zombie", "hidden": True,
                            "area": {"ring": {"around_target": name,
                                              "inner_radius": 22,
                                              "outer_radius": 45}}}}
                 for name in NAMES],
}


def sign(key: bytes, **claims: Any) -> str:
    """A token for an hour. Any JWT library does the same."""
    def encode(data: bytes) -> bytes:
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    parts = ({"alg": "HS256"}, {"exp": int(time.time()) + 3600, **claims})
    text = b".".join(encode(json.dumps(part).encode()) for part in parts)
    signature = hmac.digest(key, text, hashlib.sha256)
    return (text + b"." + encode(signature)).decode()


class Room:
    """One room's routes, over one connection."""

    def __init__(self, server: str, name: str, token: Optional[str]) -> None:
        url = urllib.parse.urlsplit(server)
        secure = url.scheme == "https"
        self.connection = (http.client.HTTPSConnection if secure else
                           http.client.HTTPConnection)(url.netloc, timeout=30)
        self.path = "/v1/rooms/" + urllib.parse.quote(name, safe="")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.cursor = ""

    def request(self, method: str, path: str = "",
                body: Optional[Json] = None) -> Json:
        # With the same key on every try, nothing can happen twice.
        headers = {**self.headers, "Idempotency-Key": str(uuid.uuid4())}
        problem = ""
        for pause in (0, 0.2, 1, 3):
            time.sleep(pause)
            try:
                self.connection.request(method, self.path + path,
                                        body and json.dumps(body), headers)
                response = self.connection.getresponse()
                reply: Json = json.load(response)
            except (OSError, http.client.HTTPException) as error:
                self.connection.close()
                problem = str(error)
                continue
            if response.status == 200:
                return reply
            problem = "{field} {message}".format(**reply["error"]).strip()
            if response.status not in (429, 503):
                break
        sys.exit(f"{method} {self.path}{path}: {problem}")

    def call(self, command: str, **fields: Any) -> Json:
        return self.request("POST", "/" + command, fields)

    def events(self) -> list[Json]:
        """Those that have happened since the last call."""
        kinds = "strike_landed,projectile_ended,spawned,despawned"
        page = self.request("GET", f"/events?kinds={kinds}{self.cursor}")
        self.cursor = "&after={next_after}&epoch={epoch}".format(**page)
        events: list[Json] = page["events"]
        return events


@dataclass
class Player:
    id: str
    angle: float
    health: int = 100
    kills: int = 0
    aim: float = 0

    @property
    def position(self) -> list[float]:
        return [4 * math.cos(self.angle), 4 * math.sin(self.angle)]

    def move(self) -> Json:
        self.angle += 0.03
        return {"set_target": {"id": self.id, "position": self.position,
                               "user_data": self.health}}

    def shoot(self) -> Json:
        """A real player's client would send the direction."""
        self.aim += 0.7
        way = [30 * math.cos(self.aim), 30 * math.sin(self.aim)]
        return {"fire": {"origin": self.position, "velocity": way,
                         "damage": 50, "radius": 0.2, "pierce": 3,
                         "seconds": 1, "user_data": NAMES.index(self.id)}}

    def pulse(self) -> Json:
        area = {"circle": {"center": self.position, "radius": 2.5}}
        return {"damage": {"amount": 8, "agents": {"area": area}}}


class Match:
    def __init__(self, room: Room) -> None:
        self.room = room
        self.players = [Player(name, math.pi / 2 * i)
                        for i, name in enumerate(NAMES)]
        self.turns = 0
        # How many commands each turn has sent, with its read of events.
        self.commands: list[int] = []
        self.zombies = 0
        self.most_zombies = 0

    def living(self) -> list[Player]:
        return [p for p in self.players if p.health > 0]

    def send(self, commands: list[Json]) -> list[Json]:
        self.commands[-1] += len(commands)
        results: list[Json] = self.room.call(
            "batch", commands=commands)["results"]
        return results

    def act(self) -> None:
        players = self.living()
        pulsing = players if self.turns % AURA_TURNS == 0 else []
        shooting = players if self.turns % SHOT_TURNS == 0 else []
        results = self.send([p.pulse() for p in pulsing] +
                            [p.move() for p in players] +
                            [p.shoot() for p in shooting])
        for player, result in zip(pulsing, results):
            player.kills += result["killed_count"]

    def take_strike(self, player: Player) -> None:
        if player.health <= 0:
            return
        player.health -= STRIKE_DAMAGE
        if player.health > 0:
            return
        # A fallen player's last cry scatters the horde round the body.
        area = {"circle": {"center": player.position, "radius": 6}}
        fear = {"flee": player.position, "seconds": 2}
        self.send([{"set_target": {"id": player.id, "active": False}},
                   {"update_agents": {"agents": {"area": area},
                                      "order": fear}}])
        print(f"{player.id} is down")

    def hear(self, event: Json) -> None:
        if strike := event.get("strike_landed"):
            self.take_strike(self.players[NAMES.index(strike["target"])])
        if end := event.get("projectile_ended"):
            self.players[end["user_data"]].kills += len(end["killed"])
        self.zombies += len(event.get("spawned", {}).get("ids", []))
        self.zombies -= len(event.get("despawned", {}).get("ids", []))
        self.most_zombies = max(self.most_zombies, self.zombies)

    def busiest_second(self) -> int:
        turns = TICK_HZ // TURN_TICKS
        return max(sum(self.commands[i:i + turns])
                   for i in range(self.turns))

    def play_turn(self) -> None:
        self.commands.append(1)
        self.act()
        for event in self.room.events():
            self.hear(event)
        self.turns += 1


def server_url(text: str) -> str:
    return text if "://" in text else "http://" + text


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs one match.")
    parser.add_argument("--server", default="http://127.0.0.1:7700",
                        type=server_url, help="a URL, or HOST:PORT for HTTP")
    parser.add_argument("--room", default="arena")
    parser.add_argument("--key-file", type=Path, help="the server's, if any")
    parser.add_argument("--fast", action="store_true",
                        help="step the room, and do not wait for the clock")
    flags = parser.parse_args()

    token = None
    if flags.key_file:
        key = flags.key_file.read_text("utf-8-sig").strip().encode()
        token = sign(key, sub="example", role="backend", room="*")
        print("to watch: hordewire-cli watch --token",
              sign(key, sub="guest", role="spectator", room=flags.room))
    room = Room(flags.server, flags.room, token)
    room.request("PUT", body={**ARENA, "paused": flags.fast})
    match = Match(room)
    try:
        while match.living():
            match.play_turn()
            if flags.fast:
                room.call("step", ticks=TURN_TICKS)
            else:
                time.sleep(TURN_TICKS / TICK_HZ)
    finally:
        room.request("DELETE")
    seconds = match.turns * TURN_TICKS / TICK_HZ
    print(f"match over after {seconds:.0f} s:", ", ".join(
        f"{p.id} had {p.kills} kills" for p in match.players))
    print(f"up to {match.most_zombies} zombies, and at most",
          f"{match.busiest_second()} commands and reads of events a second")


if __name__ == "__main__":
    main()
