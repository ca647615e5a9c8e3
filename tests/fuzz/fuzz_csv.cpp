#include "model/data/csv.h"
#include "model/data/labels.h"
#include "tests/fuzz/fuzz.h"

void binpoint::fuzz::read(std::string_view bytes)
{
    if (bytes.size() % 4 == 0)
        labelsOf(parseTable(bytes), 3, 1 + static_cast<int>(bytes.size() % 3));
    else
        parseCsvSamples(bytes, {"x", {static_cast<int>(bytes.size() % 4), 3}, false, 3});
}
