// Lays bricks over any box by its place in the world, so that it needs no texture.
shader_type spatial;

uniform vec3 color : source_color;
uniform vec3 brick;

varying vec3 place;
varying vec3 side;

float noise(vec2 cell) {
	vec2 folded = fract(cell * vec2(0.3719, 0.6143));
	return fract((folded.x + 7.3) * (folded.y + 3.1) * 41.7);
}

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	side = abs(NORMAL);
}

void fragment() {
	bool is_floor = side.y > 0.5;
	vec2 size = is_floor ? brick.xz : brick.xy;
	vec2 grid = ((is_floor ? place.xz : side.x > 0.5 ? place.zy : place.xy) + 0.13) / size;
	grid.x += 0.5 * floor(grid.y);
	vec2 to_joint = (0.5 - abs(fract(grid) - 0.5)) * size;
	float face = smoothstep(0.0, 0.03 + length(fwidth(place)), min(to_joint.x, to_joint.y));
	ALBEDO = color * mix(0.84, 1.0, noise(floor(grid))) * mix(0.7, 1.0, face) * (is_floor ? 1.0 : 0.85);
	ROUGHNESS = 1.0;
}
