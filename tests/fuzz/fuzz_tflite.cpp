#include "tests/fuzz/fuzz.h"

void binpoint::fuzz::read(std::string_view bytes)
{
    deployIfAccepted(importTflite("no such folder/model", bytes, {}));
}
