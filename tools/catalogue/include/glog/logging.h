// One of Paddle's headers includes glog, which its wheels leave out.
#pragma once

#include <iostream>

#define VLOG(level) std::clog
