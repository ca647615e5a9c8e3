#include "model/project/project_json.h"
#include "model/project/side_file.h"
#include "tests/fuzz/fuzz.h"

void binpoint::fuzz::read(std::string_view bytes)
{
    if (bytes.starts_with('{'))
        parseProjectJson(bytes, "no such folder");
    else
        parseSideFile(bytes);
}
