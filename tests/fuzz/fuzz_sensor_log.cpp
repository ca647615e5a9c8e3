#include "model/data/logs.h"
#include "tests/fuzz/fuzz.h"

void binpoint::fuzz::read(std::string_view bytes)
{
    WantedSamples wanted{.input = "x", .shape = {2, 3}, .classCount = 3, .targetSize = 1};
    wanted.reading.hop = 1 + static_cast<int>(bytes.size() % 3);
    if (bytes.size() % 2 == 0)
        wanted.reading.columns = {"x", "y", "z"};
    windowsOfLog(parseTable(bytes), wanted);
}
