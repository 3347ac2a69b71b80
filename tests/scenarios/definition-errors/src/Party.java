class Party {}

final class Invited extends Party {}

final class Uninvited extends Party {}
