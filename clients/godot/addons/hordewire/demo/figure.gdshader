// Walks a figure of boxes. UV.x is how much a vertex swings, and UV.y the height of its joint.
shader_type spatial;

// The knight is no agent, so the game says whether it walks.
uniform bool is_agent = true;
uniform float pace = 0.0;

const float STRIKING = 7.0;
const float SURROUNDING = 4.0;
const float STUNNED = 9.0;
const float SHOULDER = 1.0;

void vertex() {
	vec4 agent = is_agent ? INSTANCE_CUSTOM : vec4(0.0, 1.0, 0.0, 0.0);
	float own = fract(agent.w * 0.618);
	float stride = !is_agent ? pace : agent.x == SURROUNDING || agent.x == STUNNED ? 0.2 : 1.0;
	float beat = sin(TIME * (8.0 + 3.0 * own) + 40.0 * own);
	float angle = UV.x * beat * stride;
	if (UV.y > SHOULDER && agent.x == STRIKING) {
		angle = 1.6 * sin(min(agent.z * 7.0, PI));
	}
	vec2 limb = vec2(VERTEX.y - UV.y, VERTEX.z);
	mat2 turn = mat2(vec2(cos(angle), sin(angle)), vec2(-sin(angle), cos(angle)));
	VERTEX.yz = turn * limb + vec2(UV.y + 0.05 * abs(beat) * stride, 0.0);
	NORMAL.yz = turn * NORMAL.yz;
	VERTEX *= 0.9 + 0.2 * own;
	if (is_agent && UV2.x == 0.0) {
		vec3 tint = mix(vec3(0.72, 0.86, 0.9), vec3(1.15, 1.08, 0.85), fract(own * 7.0));
		COLOR.rgb = mix(vec3(0.8, 0.15, 0.1), COLOR.rgb * tint, 0.4 + 0.6 * agent.y);
	}
}

void fragment() {
	ALBEDO = OUTPUT_IS_SRGB ? COLOR.rgb : pow(COLOR.rgb, vec3(2.2));
	EMISSION = ALBEDO * UV2.x;
	ROUGHNESS = 0.9;
}
