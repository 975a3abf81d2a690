import { createProgramInfo, type ProgramInfo, setUniforms } from "twgl.js";
import { FLOOR_COLORS, rgb } from "../base/palette.js";
import type { Camera } from "./camera.js";
import shadeFragment from "./floor.fragment.glsl";
import shadeVertex from "./floor.vertex.glsl";
import depthFragment from "./floor_depth.fragment.glsl";
import depthVertex from "./floor_depth.vertex.glsl";
import type { Floors } from "./floors.js";
import { clamp } from "./geometry.js";
import type { HeightRange } from "./heights.js";

/** A level that is nearly flat does not spread its bumps over all the shades. */
const LEAST_SHADED_METERS = 3;
/** Contour lines on a slope of 45° are at least this far apart. */
const CONTOUR_PIXELS = 4;
/** This is beyond any height, and stands in for infinity in a shader. */
const FAR_METERS = 1e5;

export const finite = ({ min, max }: HeightRange) =>
  [min, max].map((z) => clamp(z, -FAR_METERS, FAR_METERS));

/**
 * Draws floors from above, on the crowd's canvas. `survey` renders the height of the top floor at
 * each pixel into a texture. `paint` shades that, and the crowd reads it to see who is covered.
 */
export class FloorPainter {
  /** The uniforms with which a shader reads the newest survey. */
  surveyed = {};

  private readonly depthProgram: ProgramInfo | null;
  private readonly shadeProgram: ProgramInfo | null;
  private readonly mesh: WebGLVertexArrayObject;
  private readonly noMesh: WebGLVertexArrayObject;
  private readonly buffers: WebGLBuffer[];
  private readonly depths: WebGLTexture;
  private readonly framebuffer: WebGLFramebuffer;
  private loaded: Floors | undefined;
  private size = "";

  constructor(private readonly gl: WebGL2RenderingContext) {
    this.depthProgram = createProgramInfo(gl, [depthVertex, depthFragment], ["position"]);
    this.shadeProgram = createProgramInfo(gl, [shadeVertex, shadeFragment]);
    this.mesh = gl.createVertexArray();
    this.noMesh = gl.createVertexArray();
    this.buffers = [gl.createBuffer(), gl.createBuffer()];
    this.depths = gl.createTexture();
    this.framebuffer = gl.createFramebuffer();
  }

  survey(camera: Camera, floors: Floors, shown: HeightRange): void {
    const { gl, depthProgram, shadeProgram, depths } = this;
    if (!depthProgram || !shadeProgram) return;
    const density = camera.fit(gl.canvas as HTMLCanvasElement);
    const { min, max } = floors.heights;
    const topAndBottom = [Math.min(shown.max, max + 1), Math.max(shown.min, min - 1)];
    const { center, clipPerMeter } = camera.projection;
    this.surveyed = { depths, topAndBottom, depthsCenter: center, depthsPerMeter: clipPerMeter };

    gl.bindVertexArray(this.mesh);
    if (floors !== this.loaded) this.load(floors);
    this.bindFramebuffer();
    gl.enable(gl.DEPTH_TEST);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.useProgram(depthProgram.program);
    setUniforms(depthProgram, { center, clipPerMeter, topAndBottom });
    gl.drawElements(gl.TRIANGLES, floors.triangles.length, gl.UNSIGNED_INT, 0);
    gl.disable(gl.DEPTH_TEST);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.bindVertexArray(null);

    gl.useProgram(shadeProgram.program);
    setUniforms(shadeProgram, {
      shaded: [min, Math.max(max, min + LEAST_SHADED_METERS)],
      lowColor: rgb(FLOOR_COLORS.low),
      highColor: rgb(FLOOR_COLORS.high),
      metersPerPixel: 1 / (camera.scale * density),
      density: Math.max(density, 1),
      contourMeters: Math.max(0.5, 2 ** Math.ceil(Math.log2(CONTOUR_PIXELS / camera.scale))),
    });
  }

  /** Copies the surveyed floors within `band` onto a canvas of the map's size. */
  paint(context: CanvasRenderingContext2D, band: HeightRange, opacity = 1): void {
    const { gl, shadeProgram } = this;
    if (!shadeProgram) return;
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.useProgram(shadeProgram.program);
    setUniforms(shadeProgram, { ...this.surveyed, painted: finite(band) });
    gl.bindVertexArray(this.noMesh);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.bindVertexArray(null);
    context.save();
    context.resetTransform();
    context.globalAlpha = opacity;
    context.drawImage(gl.canvas, 0, 0);
    context.restore();
  }

  private load(floors: Floors): void {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[0]);
    gl.bufferData(gl.ARRAY_BUFFER, floors.vertices, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.buffers[1]);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, floors.triangles, gl.STATIC_DRAW);
    this.loaded = floors;
  }

  private bindFramebuffer(): void {
    const { gl } = this;
    const { width, height } = gl.canvas;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.viewport(0, 0, width, height);
    if (this.size === `${width} ${height}`) return;
    this.size = `${width} ${height}`;
    const { TEXTURE_2D, DEPTH_COMPONENT24, DEPTH_COMPONENT, UNSIGNED_INT } = gl;
    gl.bindTexture(TEXTURE_2D, this.depths);
    gl.texImage2D(
      TEXTURE_2D,
      0,
      DEPTH_COMPONENT24,
      width,
      height,
      0,
      DEPTH_COMPONENT,
      UNSIGNED_INT,
      null,
    );
    gl.texParameteri(TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, TEXTURE_2D, this.depths, 0);
    gl.drawBuffers([gl.NONE]);
  }
}
