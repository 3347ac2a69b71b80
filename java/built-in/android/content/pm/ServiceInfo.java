package android.content.pm;

/** A manifest's {@code service}. */
public class ServiceInfo extends ComponentInfo {}
