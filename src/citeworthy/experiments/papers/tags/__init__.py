"""TweetSense and E-TweetSense (Mallapura Umamaheshwar, 2015), and their experiments."""
