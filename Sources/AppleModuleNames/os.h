#include "StillwaterOS.h"
