#include "model/data/labels.h"
#include "model/data/numpy.h"
#include "tests/fuzz/fuzz.h"

void binpoint::fuzz::read(std::string_view bytes)
{
    const auto use = [](const Array& array) {
        labelsOf(array);
        fittedValues(array, {"x", {2, 3}});
    };
    if (!isZip(bytes))
        return use(parseNpy(bytes));
    const ZipArchive archive(bytes);
    for (const std::string& name : npzNames(archive))
        use(npzArray(archive, name));
}
