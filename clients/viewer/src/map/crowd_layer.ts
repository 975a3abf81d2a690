import { type Agents, agentStates, type Client } from "hordewire";
import { createProgramInfo, createTexture, type ProgramInfo, setUniforms } from "twgl.js";
import { h } from "../base/dom.js";
import { profileColor, rgb, STATES } from "../base/palette.js";
import fragmentShader from "./agent.fragment.glsl";
import vertexShader from "./agent.vertex.glsl";
import type { Camera } from "./camera.js";
import { COVER_METERS, type Cutaway } from "./cutaway.js";
import { FloorPainter, finite } from "./floor_painter.js";
import { type Team, teamsOf } from "./teams.js";

const COLUMNS = ["x", "y", "facingDeg", "state", "profile", "health", "z"] as const;
const Z_LOCATION = COLUMNS.indexOf("z");
const MAX_PROFILES = 256;

export interface Coloring {
  by: "profile" | "team" | "state";
  /** The number of the one profile, team or state to show brightly, or -1 for all. */
  highlight: number;
  /** Below 1 while something is drawn over the crowd that should stand out. */
  opacity: number;
}

/** Draws every agent as a point sprite, straight from the client's arrays. */
export class CrowdLayer {
  readonly canvas = h("canvas");
  teams: Team[] = [];
  private readonly gl = this.canvas.getContext("webgl2", { antialias: false, depth: false });
  private flatProgram: ProgramInfo | null = null;
  /** These are made when a room first has floors, so that a flat one pays nothing for them. */
  private forFloors: { program: ProgramInfo | null; painter: FloorPainter } | undefined;
  private buffers: WebGLBuffer[] = [];
  private palette: WebGLTexture | undefined;

  constructor(private readonly client: Client) {
    // Without this, a browser that takes the context away does not give it back.
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => this.setUp());
    client.onScene(({ profiles }) => profiles.length > 0 && this.findTeams(true));
    this.teams = teamsOf(client);
    this.setUp();
  }

  /** Keeps the same array unless the teams or, if `changed`, their profiles differ. */
  findTeams(changed = false): void {
    const teams = teamsOf(this.client);
    if (!changed && teams.length === this.teams.length) return;
    this.teams = teams;
    this.loadPalette();
  }

  get isSupported(): boolean {
    return this.gl !== null;
  }

  /** It shares this canvas, so use it before `draw` in a frame. */
  get floorPainter(): FloorPainter | undefined {
    const { gl } = this;
    if (!gl || gl.isContextLost()) return undefined;
    this.forFloors ??= { program: compile(gl, "#define FLOORS"), painter: new FloorPainter(gl) };
    return this.forFloors.painter;
  }

  draw(camera: Camera, agents: Agents, coloring: Coloring, cutaway: Cutaway): void {
    const { gl } = this;
    const { by, highlight, opacity } = coloring;
    const forFloors = cutaway.floors && this.forFloors;
    const program = forFloors ? forFloors.program : this.flatProgram;
    if (!gl || !program) return;
    const density = camera.fit(this.canvas);
    gl.viewport(0, 0, this.canvas.width, this.canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    if (agents.count === 0) return;
    for (const [i, name] of COLUMNS.entries()) {
      if (i === Z_LOCATION && !forFloors) continue;
      gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[i]);
      gl.bufferData(gl.ARRAY_BUFFER, agents[name], gl.STREAM_DRAW, 0, agents.count);
    }
    gl[forFloors ? "enableVertexAttribArray" : "disableVertexAttribArray"](Z_LOCATION);
    gl.useProgram(program.program);
    setUniforms(program, {
      palette: this.palette,
      ...camera.projection,
      pixelsPerMeter: camera.scale * density,
      leastRadiusPixels: 0.8 * density,
      byState: Number(by === "state"),
      byTeam: Number(by === "team"),
      highlight,
      opacity,
      striking: agentStates.indexOf("striking"),
    });
    if (forFloors) {
      const cover = { shown: finite(cutaway.range), coverMeters: COVER_METERS, drawsCovered: 1 };
      setUniforms(program, { ...forFloors.painter.surveyed, ...cover });
      gl.drawArrays(gl.POINTS, 0, agents.count);
      setUniforms(program, { drawsCovered: 0 });
    }
    gl.drawArrays(gl.POINTS, 0, agents.count);
  }

  private setUp(): void {
    const { gl } = this;
    if (!gl) return;
    this.flatProgram = compile(gl);
    this.forFloors = undefined;
    if (!this.flatProgram) return;
    const types = { state: gl.UNSIGNED_BYTE, profile: gl.UNSIGNED_SHORT } as Record<string, number>;
    this.buffers = COLUMNS.map((name, location) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 1, types[name] ?? gl.FLOAT, false, 0, 0);
      return buffer;
    });
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    this.palette = undefined;
    this.loadPalette();
  }

  private loadPalette(): void {
    const { gl } = this;
    if (!gl) return;
    const src = new Float32Array(3 * MAX_PROFILES * 4);
    for (const { number, profile } of this.client.profiles.values()) {
      src.set([...rgb(profileColor(number)), profile?.body?.radius ?? 0], 4 * number);
    }
    for (const [number, state] of agentStates.entries()) {
      src.set(rgb(STATES[state].color), 4 * (MAX_PROFILES + number));
    }
    for (const [team, { color, profiles }] of this.teams.entries()) {
      for (const { number } of profiles)
        src.set([...rgb(color), team], 4 * (2 * MAX_PROFILES + number));
    }
    gl.deleteTexture(this.palette ?? null);
    const format = { internalFormat: gl.RGBA32F, minMag: gl.NEAREST };
    this.palette = createTexture(gl, { src, width: MAX_PROFILES, height: 3, ...format });
  }
}

/** `definition` goes after each shader's first line, which must stay its version. */
function compile(gl: WebGL2RenderingContext, definition = ""): ProgramInfo | null {
  const shaders = [vertexShader, fragmentShader].map((text) =>
    text.replace("\n", `\n${definition}\n`),
  );
  return createProgramInfo(gl, shaders, [...COLUMNS]);
}
