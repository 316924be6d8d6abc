kernel void scale(uchar factor, global const uint* in, uint bias, global uint* out) { *out = *in * factor + bias; }

__attribute__((reqd_work_group_size(1, 1, 1))) kernel void through_address(ulong address) { *(global uint*)address = 42; }

kernel void sizes(global uint* out) {
  constant uint* hidden = (constant uint*)__builtin_amdgcn_implicitarg_ptr();
  out[0] = hidden[0];
  out[1] = hidden[2];
  out[2] = ((constant ushort*)hidden)[7];
  out[3] = __builtin_amdgcn_grid_size_x();
  out[4] = __builtin_amdgcn_grid_size_z();
}

kernel void count(global uint* out) {
  uint i = __builtin_amdgcn_workgroup_id_x() * 33 + __builtin_amdgcn_workitem_id_x();
  out[i] = i;
}
