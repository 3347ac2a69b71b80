package lib;

class NowHidden {}
