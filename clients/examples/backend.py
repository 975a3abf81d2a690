#!/usr/bin/env python3
"""A whole game backend: waves, health, shots and deaths.

    hordewire serve &
    python3 clients/examples/backend.py

hordewire moves the horde, and this keeps the rules. Two bots stand in for
players. It needs only Python's standard library.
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

TURN_TICKS = 6
VIEW_LAG_TICKS = 4.5  # How old the picture is that a player aims at.
SHOT_DAMAGE = 35
STRIKE_DAMAGE = 10
ZOMBIE_HEALTH = 100
KILLED_BY_SHOT = 1  # Viewers are told this number, to pick an animation.

ARENA: Json = {
    "idle_timeout": 60,
    "profiles": {"zombie": {"movement": {"max_speed": 3},
                            "strike": {"enabled": True}}},
    "obstacles": [{"circle": {"center": [x, y], "radius": 1}}
                  for x in (-9, 9) for y in (-9, 9)],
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

    def strikes(self) -> list[Json]:
        """Those that have landed since the last call."""
        page = self.request("GET", "/events?kinds=strike_landed" + self.cursor)
        self.cursor = "&after={next_after}&epoch={epoch}".format(**page)
        return [event["strike_landed"] for event in page["events"]]


@dataclass
class Player:
    id: str
    angle: float
    health: int = 100
    kills: int = 0

    @property
    def position(self) -> list[float]:
        return [4 * math.cos(self.angle), 4 * math.sin(self.angle)]


class Match:
    def __init__(self, room: Room) -> None:
        self.room = room
        self.players = {"red": Player("red", 0), "blue": Player("blue", 3)}
        self.health: dict[int, int] = {}
        self.wave = 0
        self.tick = 0

    def living(self) -> list[Player]:
        return [p for p in self.players.values() if p.health > 0]

    def send_wave(self) -> None:
        self.wave += 1
        ring = {"inner_radius": 14, "outer_radius": 20}
        ids = self.room.call("spawn", profile="zombie", area={"ring": ring},
                             count=5 * self.wave ** 2,
                             user_data=ZOMBIE_HEALTH)["ids"]
        self.health.update(dict.fromkeys(ids, ZOMBIE_HEALTH))
        print(f"wave {self.wave}: {len(ids)} zombies")

    def move_players(self) -> None:
        for player in self.living():
            player.angle += 0.05
        self.tick = self.room.call("batch", commands=[
            {"set_target": {"id": p.id, "position": p.position,
                            "user_data": p.health}}
            for p in self.living()])["tick"]

    def shoot(self, player: Player) -> None:
        """A real player's client would send the direction and the tick."""
        seen_at = max(self.tick - VIEW_LAG_TICKS, 0)
        x, y = player.position
        for aim in self.room.call("nearest", position=[x, y], max_distance=12,
                                  at_tick=seen_at)["agents"]:
            way = [aim["position"]["x"] - x, aim["position"]["y"] - y]
            for hit in self.room.call("raycast", origin=[x, y], direction=way,
                                      max_hits=1, at_tick=seen_at)["hits"]:
                if hit["alive_now"]:
                    self.wound(hit["id"], player)

    def wound(self, zombie: int, shooter: Player) -> None:
        self.health[zombie] -= SHOT_DAMAGE
        agents = {"ids": [zombie]}
        if self.health[zombie] <= 0:
            self.room.call("despawn", agents=agents, reason=KILLED_BY_SHOT)
            del self.health[zombie]
            shooter.kills += 1
            return
        # user_data reaches every viewer, who can draw it as a health bar.
        self.room.call("batch", commands=[
            {"update_agents": {"agents": agents, "stun_seconds": 0.2,
                               "user_data": self.health[zombie]}},
            {"impulse": {"agents": agents, "origin": shooter.position,
                         "strength": 3}}])

    def take_strikes(self) -> None:
        for strike in self.room.strikes():
            player = self.players[strike["target"]]
            if player.health <= 0:
                continue
            player.health -= STRIKE_DAMAGE
            if player.health <= 0:
                self.room.call("set_target", id=player.id, active=False)
                print(f"{player.id} is down")

    def play_turn(self) -> None:
        self.move_players()
        if not self.health:
            self.send_wave()
        for player in self.living():
            self.shoot(player)
        self.take_strikes()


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
    tick_hz = room.request("PUT", body={**ARENA, "paused": flags.fast})[
        "tick_hz"]
    match = Match(room)
    try:
        while match.living():
            match.play_turn()
            if flags.fast:
                room.call("step", ticks=TURN_TICKS)
            else:
                time.sleep(TURN_TICKS / tick_hz)
    finally:
        room.request("DELETE")
    print(f"match over in wave {match.wave}:", ", ".join(
        f"{p.id} had {p.kills} kills" for p in match.players.values()))


if __name__ == "__main__":
    main()
