#version 300 es
precision mediump float;

flat in vec4 color;
flat in vec2 forward;
flat in float radiusPixels, spritePixels, wounds;
#ifdef FLOORS
flat in float covered;
#endif

out vec4 pixel;

// A disc with one square corner, which points the way that the agent faces. Wounds hollow it out.
void main() {
  vec2 offset = (gl_PointCoord - 0.5) * spritePixels;
  float ahead = dot(offset, forward);
  float aside = abs(offset.x * forward.y - offset.y * forward.x);
  float fromMiddle = ahead > aside ? 0.7071 * (ahead + aside) : length(offset);
  float depth = radiusPixels - fromMiddle;
  float rim = smoothstep(3.0, 8.0, radiusPixels) * (1.0 - smoothstep(0.4, 1.6, depth));
  float shade = (0.88 + 0.16 * ahead / radiusPixels) * (1.0 - 0.6 * rim);
  float hollow = clamp(0.72 * sqrt(wounds) * radiusPixels - length(offset) + 0.5, 0.0, 1.0);
  shade *= wounds > 0.0 ? 1.0 - 0.78 * hollow : 1.0;
  pixel = vec4(min(color.rgb * shade, 1.0), 1) * color.a * clamp(depth + 0.5, 0.0, 1.0);
#ifdef FLOORS
  // One that is under a floor is a faint outline, or a faint dot if it is too small for that.
  float outline = 1.0 - smoothstep(0.9, 1.7, depth);
  float ghost = mix(0.08, 0.5, outline) * clamp(depth + 0.5, 0.0, 1.0);
  if (covered > 0.0) pixel = vec4(color.rgb, 1) * color.a * ghost;
#endif
}
