package clinit.maven;

import clinit.build.CheckCommand;
import clinit.build.DependencyFile;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import javax.inject.Inject;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;

/** Finds the linkage errors that a module would throw with its dependencies of every scope but {@code test}. */
@Mojo(
        name = "check",
        defaultPhase = LifecyclePhase.VERIFY,
        requiresDependencyResolution = ResolutionScope.COMPILE_PLUS_RUNTIME,
        threadSafe = true)
public final class CheckMojo extends AbstractMojo {
    /** The clinit executable. By default it is the one on the PATH. */
    @Parameter(property = "clinit.executable")
    private File executable;

    /** The least severe finding that fails the build: error, warning or never. */
    @Parameter(property = "clinit.failOn", defaultValue = "error")
    private String failOn;

    /** The file of accepted findings. It counts if it exists. */
    @Parameter(property = "clinit.baseline", defaultValue = "${project.basedir}/clinit-baseline.json")
    private File baseline;

    /** Whether to accept the present findings, by writing the baseline. */
    @Parameter(property = "clinit.writeBaseline")
    private boolean writeBaseline;

    /** The classes that are called from outside. With none, the module is a library. */
    @Parameter
    private List<String> entryPoints = new ArrayList<>();

    /** Rules for findings to leave out. */
    @Parameter
    private List<String> ignores = new ArrayList<>();

    /** More arguments for clinit check. */
    @Parameter
    private List<String> arguments = new ArrayList<>();

    /** Whether to write target/clinit/report.sarif too. */
    @Parameter(property = "clinit.sarif")
    private boolean sarif;

    /** Whether to do nothing. */
    @Parameter(property = "clinit.skip")
    private boolean skip;

    @Parameter(defaultValue = "${project}", readonly = true)
    private MavenProject project;

    @Parameter(defaultValue = "${session}", readonly = true)
    private MavenSession session;

    private final ProjectDependenciesResolver resolver;
    private final ToolchainManager toolchains;

    @Inject
    CheckMojo(ProjectDependenciesResolver resolver, ToolchainManager toolchains) {
        this.resolver = resolver;
        this.toolchains = toolchains;
    }

    @Override
    public void execute() throws MojoExecutionException, MojoFailureException {
        File classes = new File(project.getBuild().getOutputDirectory());
        if (skip || !CheckCommand.hasClasses(classes)) {
            getLog().info(skip ? "Not checked, since clinit.skip is set" : "Not checked, since there are no classes");
            return;
        }
        try {
            if (!check(classes)) throw new MojoFailureException("clinit has found the faults above");
        } catch (IOException | DependencyResolutionException e) {
            throw new MojoExecutionException(e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new MojoExecutionException("the check was interrupted", e);
        }
    }

    private boolean check(File classes) throws IOException, DependencyResolutionException, InterruptedException {
        File folder = new File(project.getBuild().getDirectory(), "clinit");
        File dependencies = new File(folder, "dependencies.json");
        File report = new File(folder, "report.txt");
        describeDependencies().write(dependencies);
        CheckCommand command = new CheckCommand(findExecutable())
                .arguments(Collections.singleton(classes))
                .option("--dependencies", dependencies)
                .option("--jdk", findJdk())
                .option("--fail-on", failOn)
                .option("--write-baseline", writeBaseline ? baseline : null)
                .option("--baseline", !writeBaseline && baseline.exists() ? baseline : null)
                .options("--entry", entryPoints)
                .options("--ignore", ignores)
                .arguments(arguments);
        boolean passes = command.run(project.getBasedir(), report);
        Consumer<String> log = passes ? getLog()::info : getLog()::error;
        CheckCommand.linesOf(report).forEach(log);
        if (sarif) command.writeSarif(project.getBasedir(), new File(folder, "report.sarif"));
        return passes;
    }

    private DependencyFile describeDependencies() throws DependencyResolutionException {
        DependencyFile file = new DependencyFile("maven");
        for (Artifact artifact : project.getArtifacts()) {
            if (artifact.getArtifactHandler().isAddedToClasspath() && artifact.getFile().exists()) {
                String name = artifact.getGroupId() + ":" + artifact.getArtifactId();
                file.addArtifact(artifact.getFile(), name, artifact.getBaseVersion());
            }
        }
        new DependencyGraph(project, session.getRepositorySession(), resolver).addRequestsTo(file);
        return file;
    }

    private File findExecutable() throws IOException {
        File found = executable != null ? executable : CheckCommand.findExecutable(System.getenv("PATH"));
        if (found == null) throw new IOException("clinit is not on the PATH; install it, or set clinit.executable");
        return found;
    }

    /** The toolchain's JDK if the build has chosen one, and otherwise Maven's own. */
    private File findJdk() {
        Toolchain toolchain = toolchains.getToolchainFromBuildContext("jdk", session);
        String java = toolchain == null ? null : toolchain.findTool("java");
        return java == null ? new File(System.getProperty("java.home")) : new File(java).getParentFile().getParentFile();
    }
}
