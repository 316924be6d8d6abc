#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>
