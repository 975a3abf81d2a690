#version 300 es
precision highp float;

uniform highp sampler2D depths;
uniform vec2 topAndBottom;
// The heights that get the darkest and the lightest shade, and those that this pass paints.
uniform vec2 shaded, painted;
uniform vec3 lowColor, highColor;
uniform float metersPerPixel, density, contourMeters;

out vec4 pixel;

const float VOID = -1e6;
const float LEDGE_METERS = 0.55;
const vec3 EDGE_COLOR = vec3(0.67, 0.71, 0.78);

float heightAt(ivec2 offset) {
  ivec2 at = clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(depths, 0) - 1);
  float depth = texelFetch(depths, at, 0).r;
  return depth < 1.0 ? mix(topAndBottom.x, topAndBottom.y, depth) : VOID;
}

// Edges are found in the picture, as steps in height, so faces need not share their vertices.
void main() {
  float z = heightAt(ivec2(0));
  if (z == VOID || z <= painted.x || z > painted.y) discard;
  vec3 color = mix(lowColor, highColor, (z - shaded.x) / (shaded.y - shaded.x));

  int reach = int(density + 0.5);
  float run = float(reach) * metersPerPixel;
  vec4 around = vec4(heightAt(ivec2(reach, 0)), heightAt(ivec2(0, reach)),
                     heightAt(ivec2(-reach, 0)), heightAt(ivec2(0, -reach)));
  vec4 drops = z - around;
  float drop = max(max(drops.x, drops.y), max(drops.z, drops.w));

  // Contour lines show a slope, and make a stair look like one.
  bool isOnContour = floor(z / contourMeters + 0.25) > floor((z - drop) / contourMeters + 0.25);
  if (isOnContour && drop > 0.05 * run) color *= 0.76;

  // What is higher casts a shadow down and to the right, as obstacles do.
  float shadowPixels = clamp(0.5 / metersPerPixel, 2.0 * density, 12.0 * density);
  float rise = heightAt(ivec2(vec2(-0.7, 1) * shadowPixels)) - z;
  if (rise > LEDGE_METERS + 1.5 * shadowPixels * metersPerPixel) color *= 0.62;

  if (drop > LEDGE_METERS + 1.5 * run) color = mix(color, EDGE_COLOR, 0.8);
  pixel = vec4(color, 1);
}
