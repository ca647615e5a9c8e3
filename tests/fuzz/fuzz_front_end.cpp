#include "model/front_end/features.h"
#include "model/front_end/front_end.h"
#include "tests/fuzz/fuzz.h"

void binpoint::fuzz::read(std::string_view bytes)
{
    runIfSmall({frontEndGraph(checkedFrontEnd(bytes))});
}
