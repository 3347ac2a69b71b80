package android.content.pm;

/** A manifest's {@code activity} or {@code receiver}. */
public class ActivityInfo extends ComponentInfo {}
