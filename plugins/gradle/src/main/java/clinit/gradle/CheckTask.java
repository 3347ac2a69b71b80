package clinit.gradle;

import static java.util.stream.Collectors.toList;

import clinit.build.CheckCommand;
import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.artifacts.ArtifactCollection;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.result.ResolvedComponentResult;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.VerificationException;
import org.gradle.api.tasks.options.Option;
import org.gradle.work.DisableCachingByDefault;

/** Runs {@code clinit check}. {@link ClinitExtension} explains the settings. */
@DisableCachingByDefault(because = "The reports have this machine's paths")
public abstract class CheckTask extends DefaultTask {
    /** Folders of classes, or archives. */
    @InputFiles
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract ConfigurableFileCollection getCode();

    /** Whether each file of the code is an app of its own, as the APKs for several ABIs are. */
    @Input
    public abstract Property<Boolean> getCheckApart();

    @Classpath
    protected abstract ConfigurableFileCollection getClassPath();

    @Input
    protected abstract ListProperty<ResolvedComponentResult> getGraphs();

    @Internal
    protected abstract ListProperty<ResolvedFile> getResolvedFiles();

    @InputFile
    @Optional
    @PathSensitive(PathSensitivity.NONE)
    public abstract RegularFileProperty getExecutable();

    @InputFile
    @Optional
    @PathSensitive(PathSensitivity.NONE)
    public abstract RegularFileProperty getMapping();

    /** It may be absent, which {@link InputFile} does not allow. */
    @InputFiles
    @PathSensitive(PathSensitivity.NONE)
    public abstract RegularFileProperty getBaseline();

    @Input
    @Option(option = "write-baseline", description = "Accepts the present findings.")
    public abstract Property<Boolean> getWriteBaseline();

    /** The JDK's home. */
    @Input
    @Optional
    public abstract Property<String> getJdk();

    @Input
    public abstract Property<String> getFailOn();

    @Input
    public abstract ListProperty<String> getEntryPoints();

    @Input
    public abstract ListProperty<String> getIgnores();

    @Input
    public abstract ListProperty<String> getArguments();

    @Input
    public abstract Property<Boolean> getSarif();

    @OutputDirectory
    public abstract DirectoryProperty getReports();

    @Inject
    protected abstract ProjectLayout getLayout();

    /** Adds to the class path the artifacts of those modules that are not on it yet. */
    public void addDependencies(Configuration configuration, ArtifactCollection artifacts) {
        getGraphs().add(configuration.getIncoming().getResolutionResult().getRootComponent());
        getResolvedFiles().addAll(ResolvedFile.allOf(artifacts));
        getClassPath().from(artifacts.getArtifactFiles());
    }

    @TaskAction
    public void check() throws IOException, InterruptedException {
        List<File> code = getCode().getFiles().stream().filter(File::exists).collect(toList());
        if (code.stream().noneMatch(file -> file.isFile() || CheckCommand.hasClasses(file))) {
            getLogger().lifecycle("Not checked, since there are no classes");
            return;
        }
        DependencyGraph.describe(getGraphs().get(), getResolvedFiles().get()).write(inReports("dependencies.json"));
        boolean passes = true;
        if (getCheckApart().get()) {
            for (File app : code) passes &= passes(Collections.singletonList(app), app.getName());
        } else {
            passes = passes(code, "report");
        }
        if (!passes) throw new VerificationException("clinit has found the faults above");
    }

    private boolean passes(List<File> code, String reportName) throws IOException, InterruptedException {
        File folder = getLayout().getProjectDirectory().getAsFile();
        File report = inReports(reportName + ".txt");
        CheckCommand command = command().arguments(code);
        boolean passes = command.run(folder, report);
        String text = String.join("\n", CheckCommand.linesOf(report));
        if (passes) getLogger().lifecycle(text);
        else getLogger().error(text);
        if (getSarif().get()) command.writeSarif(folder, inReports(reportName + ".sarif"));
        return passes;
    }

    private CheckCommand command() {
        if (!getExecutable().isPresent()) {
            throw new GradleException("clinit is not on the PATH; install it, or set clinit.executable");
        }
        File baseline = getBaseline().get().getAsFile();
        boolean writesBaseline = getWriteBaseline().get();
        return new CheckCommand(getExecutable().get().getAsFile())
                .option("--dependencies", inReports("dependencies.json"))
                .option("--jdk", getJdk().getOrNull())
                .option("--mapping", getMapping().getAsFile().getOrNull())
                .option("--fail-on", getFailOn().get())
                .option("--write-baseline", writesBaseline ? baseline : null)
                .option("--baseline", !writesBaseline && baseline.exists() ? baseline : null)
                .options("--entry", getEntryPoints().get())
                .options("--ignore", getIgnores().get())
                .arguments(getArguments().get());
    }

    private File inReports(String name) {
        return getReports().file(name).get().getAsFile();
    }
}
