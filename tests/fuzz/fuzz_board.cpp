#include "codegen/target/board.h"
#include "tests/fuzz/fuzz.h"

void binpoint::fuzz::read(std::string_view bytes)
{
    const std::string saved = boardJson(boardFromJson(bytes));
    if (boardJson(boardFromJson(saved)) != saved)
        throw std::logic_error("a project would not give this board back");
}
