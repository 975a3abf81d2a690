#version 300 es

in vec3 position;

uniform vec2 center, clipPerMeter;
// The heights of the near and far planes, which clip away the floors that are not shown.
uniform vec2 topAndBottom;

void main() {
  float depth = (position.z - topAndBottom.x) / (topAndBottom.y - topAndBottom.x);
  gl_Position = vec4((position.xy - center) * clipPerMeter, 2.0 * depth - 1.0, 1);
}
