void main() {
  vec4 a = real4(0), b = real4(4), c = real4(8), d = real4(12);
  mat4 m = mat4(a, b, c, d);
  mat2x3 tall = mat2x3(a.xyz, b.yzw);
  put(dot(a, b)); put(a * b.x); put(m * c); put(c * m); put((m * transpose(m))[1]); put((m * 2.0 + m)[3]);
  put(vec4(tall * c.xy, 0)); put((c.xyz * tall).xyxy); put((transpose(tall) * tall)[1].xyxy);
  put(vec4(outerProduct(a.xyz, b.xy)[1], 0)); put(vec4(cross(a.xyz, b.xyz), 0)); put(determinant(mat2(a)));
  put(a[word(0) % 4]); put(m[word(1) % 4][word(2) % 4]);
  c[word(3) % 4] = 9.0;
  put(c); put(faceforward(a, b, c));
  mat4 steady = m / 8.0 + mat4(3.0);
  put_near(determinant(steady)); put_near(determinant(mat3(steady))); put_near(inverse(steady) * a);
  put_near(vec4(inverse(mat3(steady)) * a.xyz, 0)); put_near((inverse(mat2(steady)) * a.xy).xyxy);
  vec4 normal = normalize(b + 0.01);
  put_near(length(a)); put_near(distance(a, b)); put_near(length(a.x)); put_near(normal); put_near(reflect(a, normal));
  put_near(refract(normalize(a + 0.01), normal, 0.5));
}
