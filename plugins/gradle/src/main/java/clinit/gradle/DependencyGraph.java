package clinit.gradle;

import clinit.build.DependencyFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.gradle.api.artifacts.ModuleVersionIdentifier;
import org.gradle.api.artifacts.component.ModuleComponentSelector;
import org.gradle.api.artifacts.result.ComponentSelectionReason;
import org.gradle.api.artifacts.result.DependencyResult;
import org.gradle.api.artifacts.result.ResolvedComponentResult;
import org.gradle.api.artifacts.result.ResolvedDependencyResult;

/** Turns what Gradle has resolved into the file that clinit reads. */
final class DependencyGraph {
    private final DependencyFile file = new DependencyFile("gradle");
    /** By display name. Of a module that several graphs have, only the version of the first is here. */
    private final Map<String, ModuleVersionIdentifier> components = new HashMap<>();
    /** The components of all the graphs, by display name. */
    private final Set<String> known = new HashSet<>();
    /** The modules of the graphs that have been added whole. */
    private final Set<String> taken = new HashSet<>();

    private DependencyGraph() {}

    /** The run time's graph and files come first. What only the compiler's has is taken to be provided. */
    static DependencyFile describe(List<ResolvedComponentResult> roots, List<ResolvedFile> files) {
        DependencyGraph graph = new DependencyGraph();
        roots.forEach(graph::addGraph);
        graph.addFiles(files);
        return graph.file;
    }

    private void addGraph(ResolvedComponentResult root) {
        Map<ResolvedComponentResult, List<String>> paths = new HashMap<>();
        paths.put(root, Collections.singletonList(coordinates(root.getModuleVersion())));
        Deque<ResolvedComponentResult> pending = new ArrayDeque<>(Collections.singleton(root));
        for (ResolvedComponentResult parent; (parent = pending.poll()) != null; ) {
            for (DependencyResult dependency : parent.getDependencies()) {
                if (!(dependency instanceof ResolvedDependencyResult)) continue;
                ResolvedComponentResult child = ((ResolvedDependencyResult) dependency).getSelected();
                if (!taken.contains(name(child.getModuleVersion()))) addRequest(dependency, child, paths.get(parent));

                List<String> path = new ArrayList<>(paths.get(parent));
                path.add(coordinates(child.getModuleVersion()));
                // A constraint says which version, but is not how the module came to be there.
                if (!dependency.isConstraint() && paths.putIfAbsent(child, path) == null) pending.add(child);
            }
        }
        for (ResolvedComponentResult component : paths.keySet()) {
            known.add(component.getId().getDisplayName());
            taken.add(name(component.getModuleVersion()));
        }
    }

    private void addRequest(DependencyResult dependency, ResolvedComponentResult selected, List<String> path) {
        ModuleVersionIdentifier module = selected.getModuleVersion();
        components.put(selected.getId().getDisplayName(), module);
        String version = module.getVersion();
        if (dependency.getRequested() instanceof ModuleComponentSelector) {
            version = ((ModuleComponentSelector) dependency.getRequested()).getVersion();
        }
        if (!version.isEmpty()) file.addRequest(name(module), version, path);
        ComponentSelectionReason reason = selected.getSelectionReason();
        if (reason.isForced()) file.addRule(name(module), "force or an enforced platform");
        if (reason.isSelectedByRule()) file.addRule(name(module), "a resolution rule");
    }

    private void addFiles(List<ResolvedFile> files) {
        Set<Object> added = new HashSet<>();
        for (ResolvedFile resolved : files) {
            ModuleVersionIdentifier module = components.get(resolved.component);
            if (!resolved.file.exists() || !added.add(resolved.file)) continue;
            if (module != null) {
                file.addArtifact(resolved.file, name(module), module.getVersion());
            } else if (!known.contains(resolved.component)) {
                // It was given with `files(...)`, and has no coordinates.
                file.addArtifact(resolved.file, resolved.file.getName(), "local");
            }
        }
    }

    private static String name(ModuleVersionIdentifier module) {
        return module.getGroup() + ":" + module.getName();
    }

    private static String coordinates(ModuleVersionIdentifier module) {
        return name(module) + ":" + module.getVersion();
    }
}
