// Runs `txsMain`, which is an ISF shader's own `main`, or else sets the fragment stage's inputs.
vec2 txsPlace() { return vec2(gl_VertexID & 1, gl_VertexID >> 1); }
vec4 txsCorner() { return vec4(txsPlace() * 2.0 - 1.0, 0.0, 1.0); }

#if TxsIsf
out vec2 isf_FragNormCoord;
#define isf_position (txsCorner().xy)
#define vv_vertShaderInit isf_vertShaderInit
void isf_vertShaderInit() {
    gl_Position = txsCorner();
    isf_FragNormCoord = txsPlace();
}
#endif

void txsMain();

void main() {
    gl_Position = txsCorner();
    txsMain();
    gl_Position.y = -gl_Position.y;
}
