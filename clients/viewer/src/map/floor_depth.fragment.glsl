#version 300 es

// Only the depth is kept.
void main() {}
