import { agentStates, type Client } from "hordewire";
import { clamp, distance, type Point } from "../map/geometry.js";
import { type MapView, placeInRow } from "../map/map_view.js";
import { Ground, isWithin } from "./ground.js";
import { findSpot } from "./routes.js";

/** A guest starts this far from other players if it can, and so clear of the crowds round them. */
const ELBOW_METERS = 15;
/** Only so many of those who are in the room are tried as a sign of where the game is. */
const MAX_ANCHORS = 8;

/** Where the game is: the other players, nearest first, and then the nearest agent with a way out. */
function anchorsNear({ agents, targets }: Client, wanted: Point): Point[] {
  const shutIn = agentStates.indexOf("unreachable");
  let nearest: Point | undefined;
  for (let i = 0; i < agents.count; ++i) {
    const agent = placeInRow(agents, i);
    if (agents.state[i] === shutIn) continue;
    if (!nearest || distance(agent, wanted) < distance(nearest, wanted)) nearest = agent;
  }
  const players = targets
    .filter((target) => target.active)
    .sort((a, b) => distance(a, wanted) - distance(b, wanted))
    .slice(0, MAX_ANCHORS);
  return nearest ? [...players, nearest] : players;
}

/** Where a guest joins: as near to the view's middle as it can be, on ground that the others can reach. */
export function chooseStart(client: Client, map: MapView, radius: number): Point {
  const { level, cutaway, camera: viewed } = map;
  const { targets } = client;
  const bounds = client.session?.bounds;
  const inset = (axis: "x" | "y") =>
    bounds ? clamp(viewed[axis], bounds.min[axis] + 3, bounds.max[axis] - 3) : viewed[axis];
  const wanted = cutaway.locate({ x: inset("x"), y: inset("y") });
  const ground = new Ground(level, radius, bounds);
  const neighbors = targets.filter((other) => distance(other, wanted) < 10 * ELBOW_METERS);
  const fault = (spot: Point) =>
    Math.max(0, ...neighbors.map((other) => ELBOW_METERS - distance(other, spot))) +
    (ground.fits(spot, 3) ? 0 : 1);
  for (const body of anchorsNear(client, wanted)) {
    const anchor = { x: body.x, y: body.y, z: level.floors?.under(body) };
    const spot = !level.solidAt(anchor) && findSpot(ground, anchor, wanted, fault);
    if (spot) return spot;
  }
  return level.freeGround(wanted, 2 * radius, (point) => {
    const spot = { ...point, z: level.floors?.topAt(point, cutaway.range) };
    const hasFloor = !level.floors || (spot.z !== undefined && ground.isOnFloor(spot, 2));
    return hasFloor && (!bounds || isWithin(bounds, spot, radius)) ? spot : undefined;
  });
}
