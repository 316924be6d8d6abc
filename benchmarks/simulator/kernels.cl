// Each kernel keeps all lanes busy for 100,000 rounds.
#define ROUNDS for (uint round = 0; round < 100000; ++round)

kernel void integers(global uint* values) {
  uint i = __builtin_amdgcn_workitem_id_x();
  uint a = values[i] + i, b = i * 7, c = 1;
  ROUNDS {
    a = (a ^ a >> 13) * 0x5bd1e995 + round;
    b = b < a ? b + (a & 0xff0) : b - c;
    c = (c << 5 | c >> 27) + (a ^ b);
  }
  values[i] = a + b + c;
}

kernel void floats(global float* values) {
  uint i = __builtin_amdgcn_workitem_id_x();
  float a = values[i] + i, b = 0.25f, c = 1;
  ROUNDS {
    a = __builtin_fmaf(a, 0.999f, b);
    b = (b + c * 0.37f) * 0.61f;
    c = a > b ? c - 0.013f * b : c + 0.11f;
    c = __builtin_fminf(__builtin_fabsf(c), 3.3f);
  }
  values[i] = a + b + c;
}

kernel void memory(global volatile uint* values) {
  local volatile uint shared[64];
  uint i = __builtin_amdgcn_workitem_id_x();
  ROUNDS {
    shared[i] = values[i] + round;
    values[i] = shared[i];
  }
}
