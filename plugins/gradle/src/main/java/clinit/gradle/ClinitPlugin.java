package clinit.gradle;

import clinit.build.CheckCommand;
import java.io.File;
import java.util.Collections;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.plugins.JavaApplication;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.provider.ValueSource;
import org.gradle.api.provider.ValueSourceParameters;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.jvm.toolchain.JavaToolchainService;
import org.gradle.language.base.plugins.LifecycleBasePlugin;

/** Adds the task {@code clinitCheck} to a Java or an Android project, and makes {@code check} depend on it. */
public final class ClinitPlugin implements Plugin<Project> {
    private static final String TASK = "clinitCheck";
    private static final String DESCRIPTION = "Finds the linkage errors that a run would throw.";

    @Override
    public void apply(Project project) {
        ClinitExtension settings = createExtension(project);
        project.getTasks().withType(CheckTask.class).configureEach(task -> applySettings(project, settings, task));
        project.getPluginManager().withPlugin("java", unused -> addForJava(project));
        project.getPluginManager().withPlugin("com.android.application", unused -> addForAndroid(project, true));
        project.getPluginManager().withPlugin("com.android.library", unused -> addForAndroid(project, false));
    }

    private static ClinitExtension createExtension(Project project) {
        ProviderFactory providers = project.getProviders();
        File root = project.getRootDir();
        Provider<File> executable = providers
                .gradleProperty("clinit.executable")
                .map(path -> root.toPath().resolve(path).toFile())
                .orElse(providers.of(OnPath.class, spec -> {}));
        ClinitExtension settings = project.getExtensions().create("clinit", ClinitExtension.class);
        settings.getExecutable().convention(project.getLayout().file(executable));
        settings.getFailOn().convention(providers.gradleProperty("clinit.failOn").orElse("error"));
        settings.getBaseline().convention(project.getLayout().getProjectDirectory().file("clinit-baseline.json"));
        settings.getSarif().convention(providers.gradleProperty("clinit.sarif").map("true"::equals).orElse(false));
        return settings;
    }

    private static void applySettings(Project project, ClinitExtension settings, CheckTask task) {
        task.setGroup(LifecycleBasePlugin.VERIFICATION_GROUP);
        task.setDescription(DESCRIPTION);
        task.getExecutable().convention(settings.getExecutable());
        task.getFailOn().convention(settings.getFailOn());
        task.getBaseline().convention(settings.getBaseline());
        task.getSarif().convention(settings.getSarif());
        task.getEntryPoints().addAll(settings.getEntryPoints());
        task.getIgnores().addAll(settings.getIgnores());
        task.getArguments().addAll(settings.getArguments());
        task.getWriteBaseline().convention(false);
        task.getCheckApart().convention(false);
        task.getReports().convention(project.getLayout().getBuildDirectory().dir("reports/" + task.getName()));
    }

    private static void addForJava(Project project) {
        JavaPluginExtension java = project.getExtensions().getByType(JavaPluginExtension.class);
        JavaToolchainService toolchains = project.getExtensions().getByType(JavaToolchainService.class);
        SourceSet main = java.getSourceSets().getByName(SourceSet.MAIN_SOURCE_SET_NAME);
        TaskProvider<CheckTask> task = project.getTasks().register(TASK, CheckTask.class, check -> {
            check.getCode().from(main.getOutput());
            check.getJdk().convention(toolchains.launcherFor(java.getToolchain())
                    .map(launcher -> launcher.getMetadata().getInstallationPath().getAsFile().getPath()));
            for (String name : new String[] {
                main.getRuntimeClasspathConfigurationName(), main.getCompileClasspathConfigurationName()
            }) {
                Configuration configuration = project.getConfigurations().getByName(name);
                check.addDependencies(configuration, configuration.getIncoming().getArtifacts());
            }
        });
        project.getPluginManager().withPlugin("application", unused -> {
            Provider<String> mainClass = project.getExtensions().getByType(JavaApplication.class).getMainClass();
            task.configure(check -> check.getEntryPoints()
                    .addAll(mainClass.map(Collections::singletonList).orElse(Collections.emptyList())));
        });
        joinLifecycle(project, task);
    }

    private static void addForAndroid(Project project, boolean isApp) {
        TaskProvider<Task> all = project.getTasks().register(TASK, task -> {
            task.setGroup(LifecycleBasePlugin.VERIFICATION_GROUP);
            task.setDescription(DESCRIPTION);
        });
        new AndroidVariants(project).registerTasks(all, isApp);
        joinLifecycle(project, all);
    }

    private static void joinLifecycle(Project project, TaskProvider<?> task) {
        project.getPluginManager().apply(LifecycleBasePlugin.class);
        project.getTasks().named(LifecycleBasePlugin.CHECK_TASK_NAME, check -> check.dependsOn(task));
    }

    /** Gradle asks a value source again in each build, even with the configuration cache. */
    public abstract static class OnPath implements ValueSource<File, ValueSourceParameters.None> {
        @Override
        public File obtain() {
            return CheckCommand.findExecutable(System.getenv("PATH"));
        }
    }
}
