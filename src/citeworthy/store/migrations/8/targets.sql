-- What follows from a change to a target or a document is now done where it is saved.
DROP TRIGGER story_added;
DROP TRIGGER story_made_entity;
DROP TRIGGER story_changed;
DROP VIEW given_stories;
DROP TRIGGER profiles_of_unwatched;
DROP TRIGGER sources_after_erasure;
