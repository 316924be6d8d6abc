; The vertex shaders of draws_test.cpp. Each fetches its position, and gives as parameter 0 the float 1 + 27 * id and as
; parameter 1 the same number as a half, with twice that in the high half.

define internal <4 x float> @position(ptr addrspace(4) %buffers, i32 %id) alwaysinline {
  %buffer = load <4 x i32>, ptr addrspace(4) %buffers, !invariant.load !{}
  %position = call <4 x float> @llvm.amdgcn.struct.buffer.load.format(<4 x i32> %buffer, i32 %id, i32 0, i32 0, i32 0)
  ret <4 x float> %position
}

define internal void @export_position(<4 x float> %p) alwaysinline {
  %x = extractelement <4 x float> %p, i32 0
  %y = extractelement <4 x float> %p, i32 1
  %z = extractelement <4 x float> %p, i32 2
  %w = extractelement <4 x float> %p, i32 3
  call void @llvm.amdgcn.exp(i32 12, i32 15, float %x, float %y, float %z, float %w, i1 1, i1 0)
  ret void
}

define internal float @single(i32 %id) alwaysinline {
  %scaled = mul i32 %id, 27
  %sum = add i32 %scaled, 1
  %value = uitofp i32 %sum to float
  ret float %value
}

define internal float @halves(float %value) alwaysinline {
  %twice = fadd float %value, %value
  %pair = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %value, float %twice)
  %bits = bitcast <2 x half> %pair to float
  ret float %bits
}

define internal void @export_parameters(i32 %id) alwaysinline {
  %first = call float @single(i32 %id)
  %second = call float @halves(float %first)
  call void @llvm.amdgcn.exp(i32 32, i32 1, float %first, float poison, float poison, float poison, i1 0, i1 0)
  call void @llvm.amdgcn.exp(i32 33, i32 1, float %second, float poison, float poison, float poison, i1 0, i1 0)
  ret void
}

define internal void @store_parameters(ptr addrspace(4) %pointer, i32 %place, i32 %lane, i32 %id) alwaysinline {
  %ring = load <4 x i32>, ptr addrspace(4) %pointer, !invariant.load !{}
  %offset = shl i32 %place, 9
  %first = call float @single(i32 %id)
  %second = call float @halves(float %first)
  call void @llvm.amdgcn.struct.buffer.store(float %first, <4 x i32> %ring, i32 %lane, i32 0, i32 %offset, i32 $SWIZZLED)
  call void @llvm.amdgcn.struct.buffer.store(float %second, <4 x i32> %ring, i32 %lane, i32 16, i32 %offset, i32 $SWIZZLED)
  ret void
}

define amdgpu_vs void @legacy(ptr addrspace(4) inreg %buffers, i32 %id) {
  %position = call <4 x float> @position(ptr addrspace(4) %buffers, i32 %id)
  call void @export_position(<4 x float> %position)
  call void @export_parameters(i32 %id)
  ret void
}

; From GFX10 on, this one takes its place.
define amdgpu_gs void @primitive(i64 inreg, i32 inreg %group, i32 inreg %wave, i32 inreg, i32 inreg %place, i64 inreg,
                                 ptr addrspace(4) inreg %buffers, ptr addrspace(4) inreg %ring,
                                 i32 %triangle, $BEFORE_ID, i32 %id) {
  call void @llvm.amdgcn.init.exec(i64 -1)
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %all_vertices = call i32 @llvm.amdgcn.ubfe(i32 %group, i32 12, i32 9)
  %all_triangles = call i32 @llvm.amdgcn.ubfe(i32 %group, i32 22, i32 9)
  %shifted = shl i32 %all_triangles, 12
  %request = or i32 %shifted, %all_vertices
  call void @llvm.amdgcn.s.sendmsg(i32 9, i32 %request)
  %vertices = and i32 %wave, 255
  %triangles = call i32 @llvm.amdgcn.ubfe(i32 %wave, i32 8, i32 8)
  %has_vertex = icmp ult i32 %lane, %vertices
  %has_triangle = icmp ult i32 %lane, %triangles
  br i1 %has_triangle, label %pass, label %passed
pass:
  call void @llvm.amdgcn.exp(i32 20, i32 1, i32 %triangle, i32 poison, i32 poison, i32 poison, i1 1, i1 0)
  br label %passed
passed:
  br i1 %has_vertex, label %shade, label %end
shade:
  %position = call <4 x float> @position(ptr addrspace(4) %buffers, i32 %id)
  call void @export_position(<4 x float> %position)
  call void $PARAMETERS
  br label %end
end:
  ret void
}
