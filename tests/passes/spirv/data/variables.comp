struct Inner { uint n; bool flag; vec2 v[2]; };
struct Outer { Inner parts[3]; uint64_t wide; };

const uint primes[10] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29};
const vec2 corners[3][2] = {{vec2(1, 2), vec2(3, 4)}, {vec2(5, 6), vec2(7, 8)}, {vec2(9, 10), vec2(11, 12)}};
uint history[40];

Inner make(uint i) { return Inner(word(i), word(i) > 99, vec2[](real4(i).xy, real4(i).zw)); }
void bump(inout Inner part, out uint old) { old = part.n; part.n += 5; part.flag = !part.flag; }

void main() {
  put(primes[word(0) % 10]); put(corners[word(1) % 3][word(2) % 2][word(3) % 2]);

  Outer outer = Outer(Inner[](make(0), make(1), make(2)), wide(3));
  Outer copy = outer;
  uint old;
  bump(outer.parts[word(4) % 3], old);
  outer.parts[word(5) % 3].v[word(6) % 2].y = 20.0;
  put(old); put(outer == copy); put(outer.wide);
  for (int i = 0; i < 3; i++) {
    put(outer.parts[i].n); put(outer.parts[i].flag); put(vec4(outer.parts[i].v[0], outer.parts[i].v[1]));
  }

  bool seen[20];
  uint8_t bytes[24];
  for (uint i = 0; i < 40; i++) {
    history[i] = i * word(7);
    seen[i % 20] = false;
    bytes[i % 24] = uint8_t(i);
  }
  for (uint i = 0; i < 8; i++) {
    history[word(i) % 40] += i;
    seen[word(i) % 20] = true;
  }
  put(history[word(8) % 40]); put(history[39]); put(seen[word(9) % 20]); put(uint(bytes[word(10) % 24]));

  // The index is constant only once the variable that holds it is promoted.
  uint at = 2, small[30];
  small[at] = word(11);
  small[at + 1] = word(12);
  put(small[at] - small[3]);

  uint previous;
  for (uint i = 0; i < 4; i++) {
    if (i > 0) put(previous);
    previous = word(i);
  }
}
