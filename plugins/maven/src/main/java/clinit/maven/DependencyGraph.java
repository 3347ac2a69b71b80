package clinit.maven;

import clinit.build.DependencyFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionRequest;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.util.graph.manager.DependencyManagerUtils;
import org.eclipse.aether.util.graph.transformer.ConflictResolver;

/** A project's dependencies with those that have lost, as {@code mvn dependency:tree -Dverbose} shows them. */
final class DependencyGraph {
    private final MavenProject project;
    private final DependencyNode root;

    DependencyGraph(MavenProject project, RepositorySystemSession session, ProjectDependenciesResolver resolver)
            throws DependencyResolutionException {
        DefaultRepositorySystemSession verbose = new DefaultRepositorySystemSession(session);
        verbose.setConfigProperty(ConflictResolver.CONFIG_PROP_VERBOSE, true);
        verbose.setConfigProperty(DependencyManagerUtils.CONFIG_PROP_VERBOSE, true);
        DependencyResolutionRequest request = new DefaultDependencyResolutionRequest(project, verbose);
        // The jar of a version that has lost is not needed.
        request.setResolutionFilter((node, parents) -> false);
        this.project = project;
        this.root = resolver.resolve(request).getDependencyGraph();
    }

    /** Adds each request, with the shortest path to it. */
    void addRequestsTo(DependencyFile file) {
        Map<DependencyNode, List<String>> paths = new IdentityHashMap<>();
        String own = project.getGroupId() + ":" + project.getArtifactId() + ":" + project.getVersion();
        paths.put(root, Collections.singletonList(own));
        Deque<DependencyNode> pending = new ArrayDeque<>(Collections.singleton(root));
        for (DependencyNode parent; (parent = pending.poll()) != null; ) {
            for (DependencyNode child : parent.getChildren()) {
                Artifact artifact = child.getArtifact();
                String name = artifact.getGroupId() + ":" + artifact.getArtifactId();
                String unmanaged = DependencyManagerUtils.getPremanagedVersion(child);
                file.addRequest(name, unmanaged == null ? artifact.getBaseVersion() : unmanaged, paths.get(parent));
                if (unmanaged != null) file.addRule(name, "<dependencyManagement>");

                List<String> path = new ArrayList<>(paths.get(parent));
                path.add(name + ":" + artifact.getBaseVersion());
                if (paths.putIfAbsent(child, path) == null) pending.add(child);
            }
        }
    }
}
