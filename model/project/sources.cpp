#include "model/project/sources.h"

#include "model/data/logs.h"
#include "model/data/pictures.h"
#include "model/data/sounds.h"

namespace binpoint {

void keepData(OutputGuard& guard, const DataSource& data)
{
    guard.keep(OutputGuard::Role::Labels, data.labels);
    for (const Path& path : data.paths) {
        for (const Path& file : filesOfData(path))
            guard.keep(OutputGuard::Role::Data, file);
    }
}

void keepSources(OutputGuard& guard, const Project& project, const Model* model)
{
    for (const Path& file : model ? model->files : std::vector{project.modelPath})
        guard.keep(OutputGuard::Role::Model, file);
    guard.keep(OutputGuard::Role::Labels, project.classNamesFile);
    keepData(guard, project.calibrationData);
    keepData(guard, project.testData);
}

std::vector<Path> filesOfData(const Path& path)
{
    std::vector<Path> files;
    for (ListedFile& file :
         listFiles({path}, [](const Path& each) { return isPicture(each) || isSound(each) || isLog(each); }))
        files.push_back(std::move(file.path));
    return files;
}

bool holdsRecordings(const Path& path)
{
    const std::vector<Path> files = filesOfData(path);
    return std::ranges::any_of(files,
                               [&](const Path& file) { return isSound(file) || (isLog(file) && file != path); }) &&
           std::ranges::none_of(files, isPicture);
}

} // namespace binpoint
