class Missing extends Main.Account {}
