#include "model/data/sounds.h"
#include "tests/fuzz/fuzz.h"

#include <QTemporaryFile>

void binpoint::fuzz::read(std::string_view bytes)
{
    QTemporaryFile file;
    file.open();
    file.write(bytes.data(), std::ssize(bytes));
    file.flush();
    // A rate of 0 keeps the file's own. Any other is low, since resampling upwards would slow the search.
    readSounds({file.fileName().toStdString()},
               {.input = "x", .shape = {64}, .sampleRate = bytes.size() % 2 == 0 ? 0 : 100});
}
