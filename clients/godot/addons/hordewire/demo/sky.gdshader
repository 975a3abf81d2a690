// Paints a moon, stars and two ranges of mountains, so that the game needs no texture.
shader_type sky;

// This is the colour of the fog, into which the ground fades.
uniform vec3 mist : source_color = vec3(0.11, 0.16, 0.27);
uniform vec3 dusk : source_color = vec3(0.62, 0.36, 0.4);
uniform vec3 night : source_color = vec3(0.05, 0.07, 0.19);

const vec3 MOON = vec3(-0.8, 0.025, 0.5995);
// The camera is high up, so the ground ends this far below its level.
const float DIP = 0.055;

float noise(vec3 cell) {
	return fract(sin(dot(cell, vec3(12.9, 78.2, 37.7))) * 4375.85);
}

// Whole frequencies make the ridge meet itself.
float ridge(float bearing) {
	return 0.5 * abs(sin(4.0 * bearing)) + 0.3 * abs(sin(11.0 * bearing + 1.0)) + 0.08 * sin(47.0 * bearing);
}

vec3 over(vec3 back, vec3 front, float depth) {
	return mix(back, front, smoothstep(0.0, 0.0015, depth));
}

void sky() {
	float height = EYEDIR.y + DIP;
	vec3 color = mix(dusk, night, smoothstep(-0.06, 0.2, height));
	vec3 grid = EYEDIR * 160.0;
	float star = step(0.97, noise(floor(grid))) * (1.0 - smoothstep(0.05, 0.25, length(fract(grid) - 0.5)));
	color += star * smoothstep(0.05, 0.2, height);
	float from_moon = distance(EYEDIR, MOON);
	color += vec3(0.3, 0.27, 0.25) * exp(-14.0 * from_moon);
	color = over(color, vec3(1.0, 0.95, 0.82), 0.027 - from_moon);
	float bearing = atan(EYEDIR.x, EYEDIR.z);
	color = over(color, mix(mist, dusk, 0.25), 0.02 + 0.075 * (0.9 - ridge(bearing)) - height);
	COLOR = over(color, mist, 0.05 * (0.8 - ridge(bearing + 2.0)) - height);
}
