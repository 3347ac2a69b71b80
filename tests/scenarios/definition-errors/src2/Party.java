sealed class Party permits Invited {}

final class Invited extends Party {}
