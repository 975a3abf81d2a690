#version 300 es

in float x, y, z, facingDeg, state, profile, health;

// Row 0 has each profile's colour and radius, row 1 each state's colour, and row 2 the colour and
// the number of each profile's team.
uniform highp sampler2D palette;
uniform vec2 center, clipPerMeter;
uniform float pixelsPerMeter, leastRadiusPixels, byState, byTeam, highlight, opacity, striking;

#ifdef FLOORS
// The heights of the floors that are shown on top, as the floor painter last surveyed them.
uniform highp sampler2D depths;
uniform vec2 depthsCenter, depthsPerMeter, topAndBottom;
uniform vec2 shown;
// One pass draws those that are under a floor, and the next draws the rest over them.
uniform float coverMeters, drawsCovered;
flat out float covered;

bool isCovered() {
  vec2 at = 0.5 * (vec2(x, y) - depthsCenter) * depthsPerMeter + 0.5;
  float depth = at == clamp(at, 0.0, 1.0) ? texture(depths, at).r : 1.0;
  return depth < 1.0 && mix(topAndBottom.x, topAndBottom.y, depth) > z + coverMeters;
}
#endif

flat out vec4 color;
flat out vec2 forward;
flat out float radiusPixels, spritePixels, wounds;

void main() {
  vec4 kind = texelFetch(palette, ivec2(profile, 0), 0);
  vec3 mood = texelFetch(palette, ivec2(state, 1), 0).rgb;
  vec4 side = mix(vec4(kind.rgb, profile), texelFetch(palette, ivec2(profile, 2), 0), byTeam);
  bool dimmed = highlight >= 0.0 && mix(side.a, state, byState) != highlight;
  // In a battle the whole front line strikes, and must still show its side.
  vec3 flash = mix(side.rgb, vec3(1), state == striking ? 0.75 - 0.4 * byTeam : 0.0);
  wounds = 1.0 - health;
  color = vec4(mix(flash, mood, byState), dimmed ? 0.16 : opacity);

  float angle = radians(facingDeg);
  forward = vec2(cos(angle), -sin(angle) * sign(clipPerMeter.y));
  radiusPixels = max(0.92 * kind.a * pixelsPerMeter, leastRadiusPixels);
  spritePixels = 2.83 * radiusPixels + 1.0;
  gl_PointSize = spritePixels;
  gl_Position = vec4((vec2(x, y) - center) * clipPerMeter, 0, 1);
#ifdef FLOORS
  covered = float(isCovered());
  if (z < shown.x || z > shown.y || covered != drawsCovered) gl_Position = vec4(2, 2, 2, 1);
#endif
}
